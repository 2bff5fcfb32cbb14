"""Keeps credentials out of everything that is printed or stored."""

import os
import re
from contextlib import suppress
from pathlib import Path

HIDDEN = "***"
SHORTEST_SECRET = 8  # hiding a value such as `true` or `1` would only garble the text
_SECRET_NAME = re.compile(r"(SECRET|TOKEN|PASSWORD|PASSWD|CREDENTIALS?|_KEY|_KEY_ID)$", re.IGNORECASE)
_URL_LOGIN = re.compile(r"(?<=://)[^\s/@]+@(?:[^\s/@]*@)*|(?<=://)[^\s/:@]+:[^\s@]+@")
_URL_PARAMETER = re.compile(r"([?&][\w-]*(?:signature|credential|token|password|secret)=)[^\s&'\"]+", re.IGNORECASE)


def _secrets() -> list[str]:
    values = [os.environ[name] for name in os.environ if _SECRET_NAME.search(name)]
    with suppress(OSError, RuntimeError, ValueError):
        values.append(Path(os.environ.get("RAY_AUTH_TOKEN_PATH", "~/.ray/auth_token")).expanduser().read_text().strip())
    return sorted((value for value in values if len(value) >= SHORTEST_SECRET), key=len, reverse=True)


def redact_urls(text: str) -> str:
    """The text without the logins and signatures in its URLs."""
    return _URL_PARAMETER.sub(rf"\1{HIDDEN}", _URL_LOGIN.sub(f"{HIDDEN}@", text))


def redact(text: str) -> str:
    """The text without logins in URLs, Ray's token, and the values of this process's secret variables."""
    for secret in _secrets() if text else ():
        text = text.replace(secret, HIDDEN)
    return redact_urls(text)
