# Abdelaal et al. 2019, figures 1, S3 and S4: the marker-based methods, with their authors' markers and with markers
# from the training cells. The table marker_quality sets count, mean, dropout and beta beside F1.
# docs/experiments.md says where to get the data.
preset: paper
datasets:
  zheng_sorted:
    path: ../data/scRNAseq_Benchmark_datasets/Intra-dataset/Zheng sorted/Filtered_DownSampled_SortedPBMC_data.csv
    labels: ../data/scRNAseq_Benchmark_datasets/Intra-dataset/Zheng sorted/Labels.csv
    label: x
  zheng_68k:
    path: ../data/scRNAseq_Benchmark_datasets/Intra-dataset/Zheng 68K/Filtered_68K_PBMC_data.csv
    labels: ../data/scRNAseq_Benchmark_datasets/Intra-dataset/Zheng 68K/Labels.csv
    label: x
experiments:
  authors_markers:
    design: cross_validation
    filters:
      label_map:
        CD4+ T Helper2: CD4 T cells
        CD4+/CD25 T Reg: CD4 T cells
        CD4+/CD45RA+/CD25- Naive T: CD4 T cells
        CD4+/CD45RO+ Memory: CD4 T cells
        CD8+ Cytotoxic T: CD8 T cells
        CD8+/CD45RA+ Naive Cytotoxic: CD8 T cells
    methods:
      - scina:
          markers: ../data/markers/example_signatures.csv
          names: {cd14_monocytes: CD14+ Monocyte, b_cells: CD19+ B, cd56_nk: CD56+ NK}
      - garnett:
          markers: ../data/markers/hsPBMC_markers.txt
          names: {Monocytes: CD14+ Monocyte, B cells: CD19+ B, NK cells: CD56+ NK}
      - moana
  authors_markers_coarse:
    design: cross_validation
    filters:
      label_map:
        CD4+ T Helper2: T cell
        CD4+/CD25 T Reg: T cell
        CD4+/CD45RA+/CD25- Naive T: T cell
        CD4+/CD45RO+ Memory: T cell
        CD8+ Cytotoxic T: T cell
        CD8+/CD45RA+ Naive Cytotoxic: T cell
    methods:
      - digital_cell_sorter:
          markers: ../data/markers/CIBERSORT.xlsx
          names: {Monocytes/Macrophages: CD14+ Monocyte, B cell: CD19+ B, NK cell: CD56+ NK}
  training_markers:
    design: cross_validation
    methods:
      - scina: {top_markers: [5, 10, 15, 20]}
      - garnett: {top_markers: [5, 10, 15, 20]}
      - digital_cell_sorter: {top_markers: [5, 10, 15, 20]}
