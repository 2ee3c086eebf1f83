# Times arules from a file of baskets to rules, then saves them for the digest.
suppressMessages(library(arules))
arguments <- as.list(commandArgs(trailingOnly = TRUE))
names(arguments) <- c("path", "separator", "min_count", "min_confidence", "folder")

seconds <- system.time({
  baskets <- as(strsplit(readLines(arguments$path), arguments$separator, fixed = TRUE), "transactions")
  limits <- list(
    support = (as.numeric(arguments$min_count) - 0.5) / length(baskets),
    confidence = as.numeric(arguments$min_confidence),
    minlen = 2, maxlen = 99, maxtime = 0
  )
  rules <- apriori(baskets, limits, control = list(verbose = FALSE))
})[["elapsed"]]

save_integers <- function(name, values) writeBin(as.integer(values), file.path(arguments$folder, name))
save_integers("sizes", size(lhs(rules)))
save_integers("antecedents", rules@lhs@data@i)
save_integers("consequents", rules@rhs@data@i)
save_integers("counts", quality(rules)$count)
writeLines(itemLabels(rules), file.path(arguments$folder, "labels"))
cat(seconds)
