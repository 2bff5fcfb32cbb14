datasets:
  mine: {path: cells.h5ad, label: cell_type, batch: batch}
experiments:
  classifiers:
    methods:
      - nmc
      - my_methods.py:Correlation: {power: [1, 2]}
      - sklearn.linear_model:RidgeClassifier: {alpha: 10}
      - command: {run: Rscript nearest_mean.R}
    metrics: [my_methods.py:worst_recall, sklearn.metrics:matthews_corrcoef]
  correctors:
    design: integration
    methods: [my_methods.py:Centring]
    metrics: [my_methods.py:batch_spread]
