file: data/democracy.csv
cases: developing countries
source: >-
  Bollen, K. A. (1989). *Structural equations with latent variables*. Wiley.
variables:
  x1:
    label: log GNP per capita
  x2:
    label: log energy use per capita
  x3:
    label: industrial labor force
    description: the share of workers in industry, on a transformed scale
  y1:
    label: free press in 1960
  y2:
    label: free opposition in 1960
  y3:
    label: fair elections in 1960
  y4:
    label: effective legislature in 1960
  y5:
    label: free press in 1965
  y6:
    label: free opposition in 1965
  y7:
    label: fair elections in 1965
  y8:
    label: effective legislature in 1965
