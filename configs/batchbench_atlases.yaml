# BatchBench, figures 3 and S1: each tissue of two mouse atlases, and entropy against the number of cell types.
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
  mca:
    path: ../data/mca/MCA_BatchRemoved_Merge_dge.h5ad
    labels: ../data/mca/MCA_CellAssignments.csv
    label: Annotation
    batch: Batch
experiments:
  tabula_muris: &tissues
    datasets: [droplet, facs]
    design: integration
    pool: true
    each: tissue
    filters: {min_cells: 50, min_genes: 1000, min_batch_share: 0.05, min_label_share: 0.01, drop_constant: true}
    methods: [limma, combat, mnn_correct, fastmnn, seurat, scanorama, harmony, bbknn]
    clusterings: []
  mouse_cell_atlas:
    <<: *tissues
    datasets: mca
    pool: false
    each: Tissue
    filters: {min_cells: 50, min_genes: 250, min_batch_share: 0.05, min_label_share: 0.01, drop_constant: true}
  cell_types:
    <<: *tissues
    each: null
    downsample: {populations: [2, 5, 10, 20], cells: 5000}
