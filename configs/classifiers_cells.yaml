# Abdelaal et al. 2019, figure 7C, D and F: scores and time against the number of cells.
# docs/experiments.md says where to get the data.
preset: paper
datasets:
  tabula_muris:
    path: ../data/scRNAseq_Benchmark_datasets/Intra-dataset/TM/Filtered_TM_data.csv
    labels: ../data/scRNAseq_Benchmark_datasets/Intra-dataset/TM/Labels.csv
    label: x
experiments:
  cells:
    design: cross_validation
    downsample:
      populations: 16
      cells: [463, 2280, 4553, 9099, 22737, all]
    methods:
      [svm, svm_rejection, lda, nmc, knn, rf, scmap_cluster, scmap_cell, singler, chetah, scpred, singlecellnet, scid,
       castle, actinn, lambda, scvi, cell_blast]
