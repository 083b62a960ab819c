"""Path analysis of observed variables. `mediation` and `sem` build on its parts."""
