# A small grid to try a cluster with. Make its data in this folder first:
#   scgrid simulate cells.h5ad --cells 2000 --genes 500
# Then, as a Ray job:
#   scgrid submit grid.yaml --address http://HEAD:8265 --out s3://BUCKET/try
# Relative paths travel with the job. Name large data by an absolute path or as s3://BUCKET/cells.h5ad.
datasets:
  cells: {path: cells.h5ad, label: cell_type}
experiments:
  classify:
    design: {cross_validation: {folds: 2}}
    methods: [nmc, svm]
    controls: false
timeout: 3600
memory_mb: 8000
