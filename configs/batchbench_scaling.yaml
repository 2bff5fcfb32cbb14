# BatchBench, figure 4: entropy, time and memory against the number of cells and of artificial batches.
# The study's atlas has 4,168 genes and it does not say how they were chosen; here they are the most variable ones.
# docs/experiments.md says where to get the data.
preset: paper
datasets:
  droplet:
    path: ../data/tabula_muris/TM_droplet_mat.h5ad
    labels: ../data/tabula_muris/TM_droplet_metadata.csv
    label: cell_ontology_class
  facs:
    path: ../data/tabula_muris/TM_facs_mat.h5ad
    labels: ../data/tabula_muris/TM_facs_metadata.csv
    label: cell_ontology_class
experiments:
  cells: &atlas
    design: integration
    pool: true
    filters: {min_cells: 4, min_genes: 201, min_batch_share: 0.05, min_label_share: 0.01, drop_constant: true}
    downsample: {cells: [608, 1217, 3041, 6083, 12166, 30414, all]}
    genes: 4168
    methods: [limma, combat, mnn_correct, fastmnn, seurat, scanorama, harmony, bbknn]
    clusterings: []
    markers: false
    umap: false
    scib: false
  batches:
    <<: *atlas
    datasets: droplet
    pool: false
    downsample: {}
    design:
      artificial_batches: {batches: [2, 3, 5, 10, 20, 50], cells: 1001, populations: 10}
