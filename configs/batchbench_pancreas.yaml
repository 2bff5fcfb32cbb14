# BatchBench, figures 2 and 3: three pancreas studies, and the three further versions of them.
# The study does not give its number of variable genes; 2,000 is scgrid's default.
# docs/experiments.md says where to get the data.
preset: paper
datasets:
  baron: {path: ../data/hemberg/baron-human.rds, label: cell_type1, layer: counts}
  muraro: {path: ../data/hemberg/muraro.rds, label: cell_type1, layer: normcounts}
  segerstolpe: {path: ../data/hemberg/segerstolpe.rds, label: cell_type1, layer: counts}
experiments:
  variable_genes: &pancreas
    design: integration
    pool: true
    filters: &quality
      drop_labels: [not applicable, unclassified, unclassified endocrine, co-expression, unclear]
      drop_genes: ['^ERCC[-_]', '-AS\d*$']
      min_cells: 3
      min_counts: 200
      drop_constant: true
    genes: 2000
    methods: [limma, combat, mnn_correct, fastmnn, seurat, scanorama, harmony, bbknn]
    clusterings: []
  all_genes:
    <<: *pancreas
    genes: all
  thousand_cells_a_batch:
    <<: *pancreas
    downsample: {cells_per_batch: 1000}
  half_of_six_types:
    <<: *pancreas
    filters:
      <<: *quality
      keep_labels: [acinar, alpha, beta, gamma, delta, ductal]
    downsample: {fraction: 0.5}
