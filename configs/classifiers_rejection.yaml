# Abdelaal et al. 2019, figure 6: rejection of a wrong tissue and of unseen populations; then each population in turn.
# docs/experiments.md says where to get the data.
preset: paper
datasets:
  baron_human:
    path: ../data/scRNAseq_Benchmark_datasets/Intra-dataset/Pancreatic_data/Baron Human/Filtered_Baron_HumanPancreas_data.csv
    labels: ../data/scRNAseq_Benchmark_datasets/Intra-dataset/Pancreatic_data/Baron Human/Labels.csv
    label: x
  zheng_68k:
    path: ../data/scRNAseq_Benchmark_datasets/Intra-dataset/Zheng 68K/Filtered_68K_PBMC_data.csv
    labels: ../data/scRNAseq_Benchmark_datasets/Intra-dataset/Zheng 68K/Labels.csv
    label: x
  baron_mouse:
    path: ../data/scRNAseq_Benchmark_datasets/Intra-dataset/Pancreatic_data/Baron Mouse/Filtered_MousePancreas_data.csv
    labels: ../data/scRNAseq_Benchmark_datasets/Intra-dataset/Pancreatic_data/Baron Mouse/Labels.csv
    label: x
  amb:
    path: ../data/scRNAseq_Benchmark_datasets/Intra-dataset/AMB/Filtered_mouse_allen_brain_data.csv
    labels: ../data/scRNAseq_Benchmark_datasets/Intra-dataset/AMB/Labels.csv
    label: Subclass
experiments:
  wrong_tissue_human:
    datasets: [baron_human, zheng_68k]
    design: wrong_tissue
    downsample: {cells: 8569}  # all of Baron, and 13% of Zheng where the study took 11%
    methods: &rejecting
      [svm_rejection, lda_rejection, scmap_cluster, scmap_cell, chetah, scpred, scid, cell_blast, {svm: {novelty: 0.05}}]
  wrong_tissue_mouse:
    datasets: [baron_mouse, amb]
    design: wrong_tissue
    filters: {min_population: 11}
    methods: *rejecting
  unseen_t_cells:
    datasets: zheng_68k
    downsample: {fraction: 0.11}
    design:
      unseen_populations:
        hide:
          T cells:
            - CD4+ T Helper2
            - CD4+/CD25 T Reg
            - CD4+/CD45RA+/CD25- Naive T
            - CD4+/CD45RO+ Memory
            - CD8+ Cytotoxic T
            - CD8+/CD45RA+ Naive Cytotoxic
          CD4 T cells:
            - CD4+ T Helper2
            - CD4+/CD25 T Reg
            - CD4+/CD45RA+/CD25- Naive T
            - CD4+/CD45RO+ Memory
          CD4 memory T cells: CD4+/CD45RO+ Memory
    methods: *rejecting
  unseen_each:
    datasets: [baron_human, baron_mouse]
    design: unseen_populations
    methods: *rejecting
