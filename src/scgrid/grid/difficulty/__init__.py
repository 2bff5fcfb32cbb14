"""What makes a classification hard: alike populations, and weak markers."""
