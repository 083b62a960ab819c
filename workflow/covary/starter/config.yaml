# yaml-language-server: $schema=schemas/config.json
# Settings for every report. A report can set any of them for itself.

# authors:
#   - Your Name
# affiliation: Your Department, Your Institution
# paper: a4
alpha: .05
