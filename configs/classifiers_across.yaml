# Abdelaal et al. 2019, figures 4, 5 and S8: train on some data sets and test on another.
# docs/experiments.md says where to get the data.
preset: paper
datasets:
  cellbench_10x:
    path: ../data/scRNAseq_Benchmark_datasets/Intra-dataset/CellBench/10x_5cl/10x_5cl_data.csv
    labels: ../data/scRNAseq_Benchmark_datasets/Intra-dataset/CellBench/10x_5cl/Labels.csv
    label: x
  cellbench_celseq2:
    path: ../data/scRNAseq_Benchmark_datasets/Intra-dataset/CellBench/CelSeq2_5cl/CelSeq2_5cl_data.csv
    labels: ../data/scRNAseq_Benchmark_datasets/Intra-dataset/CellBench/CelSeq2_5cl/Labels.csv
    label: x
  pancreas:
    path: ../data/scRNAseq_Benchmark_datasets/Inter-dataset/Pancreatic/Combined_HumanPancreas_data.csv
    labels: ../data/scRNAseq_Benchmark_datasets/Inter-dataset/Pancreatic/Labels.csv
    label: x
  brain_3:
    path: ../data/scRNAseq_Benchmark_datasets/Inter-dataset/Brain/MouseV1_MouseALM_HumanMTG/MouseV1_MouseALM_HumanMTG.csv
    labels: ../data/scRNAseq_Benchmark_datasets/Inter-dataset/Brain/MouseV1_MouseALM_HumanMTG/MouseV1_MouseALM_HumanMTG_Labels3.csv
    label: x
  brain_34:
    path: ../data/scRNAseq_Benchmark_datasets/Inter-dataset/Brain/MouseV1_MouseALM_HumanMTG/MouseV1_MouseALM_HumanMTG.csv
    labels: ../data/scRNAseq_Benchmark_datasets/Inter-dataset/Brain/MouseV1_MouseALM_HumanMTG/MouseV1_MouseALM_HumanMTG_Labels34.csv
    label: x
experiments:
  cellbench:
    datasets: [cellbench_10x, cellbench_celseq2]
    design: across_datasets
    methods: &supervised
      [svm, svm_rejection, lda, nmc, knn, rf, scmap_cluster, scmap_cell, singler, chetah, scpred, singlecellnet, scid,
       castle, actinn, lambda, scvi, cell_blast]
  pancreas:
    datasets: pancreas
    design:
      across_datasets:
        pairs: leave_one_out
        sources:
          Baron: {rows: [1, 5707]}
          Muraro: {rows: [5708, 7261]}
          Segerstolpe: {rows: [7262, 8701]}
          Xin: {rows: [8702, 10150]}
    filters: {label_map: {pp: gamma}}
    correct_first: [none, mnn_correct]
    methods: *supervised
  brain_3:
    datasets: brain_3
    design: &brain
      across_datasets:
        pairs: [all, leave_one_out]
        sources:
          VISp: {rows: [1, 12552]}
          ALM: {rows: [12553, 20680]}
          MTG: {rows: [20681, 34735]}
    methods: *supervised
  brain_34:
    datasets: brain_34
    design: *brain
    methods: *supervised
