# Abdelaal et al. 2019, figure 7A, B and E: scores and time against the number of genes.
# docs/experiments.md says where to get the data.
preset: paper
datasets:
  tabula_muris:
    path: ../data/scRNAseq_Benchmark_datasets/Intra-dataset/TM/Filtered_TM_data.csv
    labels: ../data/scRNAseq_Benchmark_datasets/Intra-dataset/TM/Labels.csv
    label: x
experiments:
  genes:
    design: cross_validation
    filters: {min_population: 11}
    genes: [100, 200, 500, 1000, 2000, 5000, all]
    gene_ranking: dropout
    methods:
      [svm, svm_rejection, lda, nmc, knn, rf, scmap_cluster, scmap_cell, singler, chetah, scpred, singlecellnet, scid,
       castle, actinn, lambda, scvi, cell_blast]
