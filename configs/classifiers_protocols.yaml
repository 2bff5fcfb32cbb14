# Abdelaal et al. 2019, figure 3: PbmcBench across protocols (42 pairs) and across samples (6 pairs).
# Each of the archive's files holds all protocols of sample pbmc1, and its own protocol of pbmc2.
# docs/experiments.md says where to get the data.
preset: paper
datasets:
  10Xv2:
    path: ../data/scRNAseq_Benchmark_datasets/Inter-dataset/PbmcBench/10Xv2/10Xv2_pbmc1.csv
    labels: ../data/scRNAseq_Benchmark_datasets/Inter-dataset/PbmcBench/10Xv2/10Xv2_pbmc1Labels.csv
    label: x
  CL:
    path: ../data/scRNAseq_Benchmark_datasets/Inter-dataset/PbmcBench/CEL-Seq/CL_pbmc1.csv
    labels: ../data/scRNAseq_Benchmark_datasets/Inter-dataset/PbmcBench/CEL-Seq/CL_pbmc1Labels.csv
    label: x
  DR:
    path: ../data/scRNAseq_Benchmark_datasets/Inter-dataset/PbmcBench/Drop-Seq/DR_pbmc1.csv
    labels: ../data/scRNAseq_Benchmark_datasets/Inter-dataset/PbmcBench/Drop-Seq/DR_pbmc1Labels.csv
    label: x
  iD:
    path: ../data/scRNAseq_Benchmark_datasets/Inter-dataset/PbmcBench/inDrop/iD_pbmc1.csv
    labels: ../data/scRNAseq_Benchmark_datasets/Inter-dataset/PbmcBench/inDrop/iD_pbmc1Labels.csv
    label: x
  SM2:
    path: ../data/scRNAseq_Benchmark_datasets/Inter-dataset/PbmcBench/Smart-Seq2/SM2_pbmc1.csv
    labels: ../data/scRNAseq_Benchmark_datasets/Inter-dataset/PbmcBench/Smart-Seq2/SM2_pbmc1Labels.csv
    label: x
  SW:
    path: ../data/scRNAseq_Benchmark_datasets/Inter-dataset/PbmcBench/Seq-Well/SW_pbmc1.csv
    labels: ../data/scRNAseq_Benchmark_datasets/Inter-dataset/PbmcBench/Seq-Well/SW_pbmc1Labels.csv
    label: x
experiments:
  protocols:
    datasets: 10Xv2
    design:
      across_datasets:
        sources:
          10Xv2: {prefix: [pbmc1_10x_v2, pbmc1_10X_v2]}
          CL: {prefix: pbmc1_Celseq2}
          DR: {prefix: pbmc1_Drop}
          iD: {prefix: pbmc1_inDrops}
          SM2: {prefix: pbmc1_SM2}
          SW: {prefix: pbmc1_Seqwell}
          10Xv3: {prefix: [pbmc1_10x_v3, pbmc1_10X_v3]}
    methods: &supervised
      [svm, svm_rejection, lda, nmc, knn, rf, scmap_cluster, scmap_cell, singler, chetah, scpred, singlecellnet, scid,
       castle, actinn, lambda, scvi, cell_blast,
       {scina: {top_markers: 20}}, {garnett: {top_markers: 5}}, {digital_cell_sorter: {top_markers: 5}}]
  samples:
    design:
      across_datasets:
        sources:
          10Xv2 pbmc1: {dataset: 10Xv2, prefix: [pbmc1_10x_v2, pbmc1_10X_v2]}
          10Xv2 pbmc2: {dataset: 10Xv2, prefix: pbmc2_10X_V2}
          CL pbmc1: {dataset: CL, prefix: pbmc1_Celseq2}
          CL pbmc2: {dataset: CL, prefix: pbmc2_Celseq2}
          DR pbmc1: {dataset: DR, prefix: pbmc1_Drop}
          DR pbmc2: {dataset: DR, prefix: pbmc2_Drop}
          iD pbmc1: {dataset: iD, prefix: pbmc1_inDrops}
          iD pbmc2: {dataset: iD, prefix: pbmc2_inDrops}
          SM2 pbmc1: {dataset: SM2, prefix: pbmc1_SM2}
          SM2 pbmc2: {dataset: SM2, prefix: pbmc2_SM2}
          SW pbmc1: {dataset: SW, prefix: pbmc1_Seqwell}
          SW pbmc2: {dataset: SW, prefix: pbmc2_Seqwell}
        pairs:
          - {train: 10Xv2 pbmc1, test: 10Xv2 pbmc2}
          - {train: CL pbmc1, test: CL pbmc2}
          - {train: DR pbmc1, test: DR pbmc2}
          - {train: iD pbmc1, test: iD pbmc2}
          - {train: SM2 pbmc1, test: SM2 pbmc2}
          - {train: SW pbmc1, test: SW pbmc2}
    methods: *supervised
