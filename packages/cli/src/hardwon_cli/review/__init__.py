"""`hardwon reflect review`: the waiting drafts, one at a time, with one key for each decision."""
