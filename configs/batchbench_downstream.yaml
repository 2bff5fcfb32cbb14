# BatchBench, figures 5, S10 to S16: clustering by gene fraction, markers, and entropy against k.
# docs/experiments.md says where to get the data.
preset: paper
datasets:
  baron: {path: ../data/hemberg/baron-human.rds, label: cell_type1, layer: counts}
  muraro: {path: ../data/hemberg/muraro.rds, label: cell_type1, layer: normcounts}
  segerstolpe: {path: ../data/hemberg/segerstolpe.rds, label: cell_type1, layer: counts}
experiments:
  clusterings: &pancreas
    design: integration
    pool: true
    filters:
      drop_labels: [not applicable, unclassified, unclassified endocrine, co-expression, unclear]
      drop_genes: ['^ERCC[-_]', '-AS\d*$']
      min_cells: 3
      min_counts: 200
      drop_constant: true
    genes: 2000
    methods: [limma, combat, mnn_correct, fastmnn, seurat, scanorama, harmony, bbknn]
    clusterings: [leiden, louvain, ward, sc3, raceid_kmedoids, raceid_kmeans, raceid_hclust]
    gene_fractions: [0.05, 0.1, 0.2, 0.5, 1.0]
  markers:
    <<: *pancreas
    clusterings: []
    markers: pancreas_markers.csv  # a short model-written example; the study used the CellMarker database
  entropy_against_k:
    <<: *pancreas
    clusterings: []
    entropy_k: [10, 20, 30, 50, 100]
