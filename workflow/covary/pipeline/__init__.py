"""What the workflow runs: one file-to-file function per rule, warm workers, status and publishing."""
