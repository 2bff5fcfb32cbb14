# Abdelaal et al. 2019, section 2.5.3: the study's preprocessing, from the unfiltered pancreas data.
# docs/experiments.md says where to get the data.
preset: paper
datasets:
  baron: {path: ../data/hemberg/baron-human.rds, label: cell_type1, layer: counts}
  muraro: {path: ../data/hemberg/muraro.rds, label: cell_type1, layer: normcounts}
  segerstolpe: {path: ../data/hemberg/segerstolpe.rds, label: cell_type1, layer: counts}
experiments:
  preprocessed:
    design: cross_validation
    filters:
      drop_labels: [not applicable, unclassified, unclear]
      max_mads: 3
      min_cells: 1
      min_population: 11
    methods:
      [svm, svm_rejection, lda, nmc, knn, rf, scmap_cluster, scmap_cell, singler, chetah, scpred, singlecellnet, scid,
       castle, actinn, lambda, scvi, cell_blast]
