"""One module a kind of chart, each with `draw(table, **options)`. Only these import matplotlib."""
