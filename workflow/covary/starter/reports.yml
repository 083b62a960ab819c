name: Reports

on:
  push:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install Covary
        run: |
          sudo apt-get update
          sudo apt-get install -y libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0
          pip install -r .github/requirements.txt
          command -v covary || { echo "::error file=.github/requirements.txt::Say where to install Covary from."; exit 1; }
      # With the last run's results at hand, the summary can say when a conclusion changed.
      - uses: actions/cache@v4
        with:
          path: |
            reports/*/results.json
            reports/*/.receipt.json
          key: reports-${{ github.run_id }}
          restore-keys: reports-
      # This writes the job summary. Add --strict to fail on a caution that is not acknowledged.
      - run: covary build
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: reports
          path: reports/*/*.pdf
