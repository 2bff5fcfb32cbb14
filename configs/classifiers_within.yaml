# Abdelaal et al. 2019, figures 1, 2 and 7G: five folds within each data set, complexity, and annotation levels.
# The archive's files have passed the 3-MAD filter. The study's scripts keep populations of more than 10 cells.
# docs/experiments.md says where to get the data.
preset: paper
datasets:
  baron_mouse:
    path: ../data/scRNAseq_Benchmark_datasets/Intra-dataset/Pancreatic_data/Baron Mouse/Filtered_MousePancreas_data.csv
    labels: ../data/scRNAseq_Benchmark_datasets/Intra-dataset/Pancreatic_data/Baron Mouse/Labels.csv
    label: x
  baron_human:
    path: ../data/scRNAseq_Benchmark_datasets/Intra-dataset/Pancreatic_data/Baron Human/Filtered_Baron_HumanPancreas_data.csv
    labels: ../data/scRNAseq_Benchmark_datasets/Intra-dataset/Pancreatic_data/Baron Human/Labels.csv
    label: x
  muraro:
    path: ../data/scRNAseq_Benchmark_datasets/Intra-dataset/Pancreatic_data/Muraro/Filtered_Muraro_HumanPancreas_data.csv
    labels: ../data/scRNAseq_Benchmark_datasets/Intra-dataset/Pancreatic_data/Muraro/Labels.csv
    label: x
  segerstolpe:
    path: ../data/scRNAseq_Benchmark_datasets/Intra-dataset/Pancreatic_data/Segerstolpe/Filtered_Segerstolpe_HumanPancreas_data.csv
    labels: ../data/scRNAseq_Benchmark_datasets/Intra-dataset/Pancreatic_data/Segerstolpe/Labels.csv
    label: x
  xin:
    path: ../data/scRNAseq_Benchmark_datasets/Intra-dataset/Pancreatic_data/Xin/Filtered_Xin_HumanPancreas_data.csv
    labels: ../data/scRNAseq_Benchmark_datasets/Intra-dataset/Pancreatic_data/Xin/Labels.csv
    label: x
  cellbench_10x:
    path: ../data/scRNAseq_Benchmark_datasets/Intra-dataset/CellBench/10x_5cl/10x_5cl_data.csv
    labels: ../data/scRNAseq_Benchmark_datasets/Intra-dataset/CellBench/10x_5cl/Labels.csv
    label: x
  cellbench_celseq2:
    path: ../data/scRNAseq_Benchmark_datasets/Intra-dataset/CellBench/CelSeq2_5cl/CelSeq2_5cl_data.csv
    labels: ../data/scRNAseq_Benchmark_datasets/Intra-dataset/CellBench/CelSeq2_5cl/Labels.csv
    label: x
  tabula_muris:
    path: ../data/scRNAseq_Benchmark_datasets/Intra-dataset/TM/Filtered_TM_data.csv
    labels: ../data/scRNAseq_Benchmark_datasets/Intra-dataset/TM/Labels.csv
    label: x
  amb:
    path: ../data/scRNAseq_Benchmark_datasets/Intra-dataset/AMB/Filtered_mouse_allen_brain_data.csv
    labels: ../data/scRNAseq_Benchmark_datasets/Intra-dataset/AMB/Labels.csv
    label: Subclass
  zheng_sorted:
    path: ../data/scRNAseq_Benchmark_datasets/Intra-dataset/Zheng sorted/Filtered_DownSampled_SortedPBMC_data.csv
    labels: ../data/scRNAseq_Benchmark_datasets/Intra-dataset/Zheng sorted/Labels.csv
    label: x
  zheng_68k:
    path: ../data/scRNAseq_Benchmark_datasets/Intra-dataset/Zheng 68K/Filtered_68K_PBMC_data.csv
    labels: ../data/scRNAseq_Benchmark_datasets/Intra-dataset/Zheng 68K/Labels.csv
    label: x
experiments:
  within:
    datasets:
      [baron_mouse, baron_human, muraro, segerstolpe, xin, cellbench_10x, cellbench_celseq2, tabula_muris,
       zheng_sorted, zheng_68k]
    design: cross_validation
    filters: {min_population: 11}
    methods: &supervised
      [svm, svm_rejection, lda, nmc, knn, rf, scmap_cluster, scmap_cell, singler, chetah, scpred, singlecellnet, scid,
       castle, actinn, lambda, scvi, cell_blast]
  levels:
    datasets: amb
    levels: [Class, Subclass, cluster]
    design: cross_validation
    filters: {min_population: 11}
    methods: *supervised
