# A classifier as an outside program: the nearest population mean. scgrid passes the exchange folder.
library(Matrix)
setwd(commandArgs(trailingOnly = TRUE)[1])
read_cells <- function(name) read.csv(name, colClasses = "character", na.strings = character(), encoding = "UTF-8")

train <- as(readMM("train.mtx"), "CsparseMatrix")
query <- as(readMM("query.mtx"), "CsparseMatrix")
labels <- read_cells("train.csv")$label

populations <- unique(labels)
means <- sapply(populations, function(name) colMeans(train[labels == name, , drop = FALSE]))
closeness <- sweep(as.matrix(query %*% means), 2, colSums(means^2) / 2)

answer <- data.frame(cell = read_cells("query.csv")$cell, label = populations[max.col(closeness, "first")])
write.csv(answer, "predictions.csv", row.names = FALSE, fileEncoding = "UTF-8")
