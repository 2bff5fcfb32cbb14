# Time and memory against cells, genes, populations and batches, one at a time. First make the data:
#   scgrid simulate data/simulated.h5ad --cells 100000 --populations 32 --batches 16
datasets:
  simulated: {path: ../data/simulated.h5ad, label: cell_type, batch: batch}
experiments:
  cells: &classify
    design: cross_validation
    downsample: {cells: [1000, 3000, 10000, 30000, all]}
    methods: [svm, logistic, lda, nmc, knn, rf, scmap_cluster]
    controls: false
  genes:
    <<: *classify
    downsample: {cells: 10000}
    genes: [100, 500, 2000, all]
  populations:
    <<: *classify
    downsample: {populations: [2, 4, 8, 16, 32], cells: 10000}
  batches:
    design: integration
    downsample: {batches: [2, 4, 8, 16], cells_per_batch: 1000}
    methods: [combat, fastmnn, harmony]
    clusterings: []
    markers: false
    umap: false
    scib: false
