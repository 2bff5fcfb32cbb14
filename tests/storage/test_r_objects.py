"""R writes the objects. Classes with the packages' slots stand in for Seurat and Bioconductor."""

import shutil
import subprocess

import numpy as np
import pytest

from scgrid.core.errors import InputError
from tests.storage.samples import cells, genes, labels, read, small, values

SCRIPT = """
library(Matrix)
dense <- t(as.matrix(read.csv("counts.csv", row.names = 1)))
storage.mode(dense) <- "integer"
counts <- as(dense * 1, "CsparseMatrix")
obs <- read.csv("obs.csv", row.names = 1, stringsAsFactors = TRUE)
obs$cell_type[2] <- NA
s4 <- function(class, ...) setClass(class, lapply(list(...), function(slot) "ANY"))(...)

saveRDS(dense, "dense.rds", compress = "xz")
saveRDS(as(counts, "TsparseMatrix"), "triplets.rds", compress = FALSE)
saveRDS(as.data.frame(dense), "frame.rds")
saveRDS(list(1, 2), "list.rds")

assays <- s4("SimpleList", listData = list(counts = counts, logcounts = log2(1 + dense / 1.7)))
cells <- s4("DFrame", rownames = rownames(obs), nrows = nrow(obs), listData = list(
  cell_type1 = obs$cell_type, Batch = s4("Rle", values = factor(c("x", "y")), lengths = c(10L, 30L))))
held <- setRefClass("ShallowSimpleListAssays", fields = list(data = "SimpleList"))(data = assays)
saveRDS(s4("SingleCellExperiment", assays = held, colData = cells, NAMES = rownames(dense)), "old_sce.rds")

shuffled <- s4("Assay", counts = counts[, 40:1], data = counts[0, 0],
  meta.features = data.frame(row.names = rownames(dense)))
object <- s4("Seurat", assays = list(ADT = shuffled, RNA = shuffled), meta.data = obs, active.assay = "ADT",
  misc = list(c(a = as.raw(1)), .BaseNamespaceEnv, as.environment("package:stats"), lm))
note <- "beside it"
save(object, note, file = "seurat3.RData")

# Seurat 2 keeps the counts of cells that were filtered out.
unfiltered <- cbind(gone = 1, dense[, 40:1])
saveRDS(s4("seurat", raw.data = as.data.frame(unfiltered), data = log1p(counts), scale.data = dense - 1,
  meta.data = obs, ident = setNames(factor(1:40 %% 4), rownames(obs)), assay = list()), "seurat2.rds")

odd <- seq(1, 40, 2)
map <- function(names, ...) `rownames<-`(cbind(...), names)
split <- s4("Assay5",
  layers = list(counts.a = unname(dense[, odd]), counts.b = counts[, -odd], scale.data = dense - 1),
  cells = map(rownames(obs), counts.a = 1:40 %in% odd, counts.b = !1:40 %in% odd, scale.data = TRUE),
  features = map(rownames(dense), counts.a = rep(TRUE, 30), counts.b = TRUE, scale.data = TRUE))
saveRDS(s4("Seurat", assays = list(RNA = split), meta.data = obs, active.assay = "RNA"), "seurat5.rds")
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    if not shutil.which("Rscript"):
        pytest.skip("R is not installed")
    folder = tmp_path_factory.mktemp("r")
    small().to_df().to_csv(folder / "counts.csv")
    small().obs.to_csv(folder / "obs.csv")
    (folder / "write.R").write_text(SCRIPT)
    subprocess.run(["Rscript", "write.R"], cwd=folder, check=True)
    return folder


@pytest.mark.parametrize(
    "name", ["dense.rds", "triplets.rds", "frame.rds", "old_sce.rds", "seurat2.rds", "seurat3.RData", "seurat5.rds"]
)
def test_every_object_gives_the_same_cells(store, folder, name):
    found, data = read(store, folder / name), small()
    assert np.array_equal(values(store, found), data.X.toarray())
    assert found.matrix.key == read(store, data).matrix.key
    assert (cells(store, found), genes(store, found)) == (list(data.obs_names), list(data.var_names))


def test_seurat_2_has_identities_and_normalised_values(store, folder):
    found = read(store, folder / "seurat2.rds", label="ident", layer="data")
    assert (labels(found), found.matrix.scale) == (["1", "2", "3", "0"] * 10, "log")


def test_a_batchbench_object_needs_no_flags(store, folder):
    found, expected = read(store, folder / "old_sce.rds", "integrate"), small().obs["cell_type"].tolist()
    assert labels(found) == [expected[0], None, *expected[2:]]
    assert found.column(found.config.batch).tolist() == ["x"] * 10 + ["y"] * 30
    assert found.matrix.scale == "log2"
    np.testing.assert_allclose(values(store, found), np.log2(1 + small().X.toarray() / 1.7), rtol=1e-6)


def test_another_object_or_half_a_file_is_refused(store, folder):
    with pytest.raises(InputError, match="must hold one Seurat object"):
        read(store, folder / "list.rds")
    (folder / "half.rds").write_bytes((folder / "triplets.rds").read_bytes()[:3000])
    with pytest.raises(InputError, match="truncated"):
        read(store, folder / "half.rds")
