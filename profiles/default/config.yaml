# Rules run on threads of Snakemake's own process, and hand their steps to warm workers.
force-use-threads: true
scheduler: greedy
scheduler-subsample: 8
max-jobs-per-timespan: 10000/1s
# The keys decide what is out of date, so checksums of the outputs would add nothing.
max-checksum-file-size: 0
rerun-incomplete: true
keep-going: true
# Covary holds a lock of its own, which a killed build cannot leave behind.
nolock: true
