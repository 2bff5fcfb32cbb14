"""Which figures a grid has the data for, each as a table and the name of a chart."""
