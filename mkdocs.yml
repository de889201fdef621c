site_name: lowbudget
site_description: Fair, fast comparisons of black-box optimizers at a few hundred evaluations
use_directory_urls: false # so that the site also opens from a folder

theme:
  name: material
  font: false # no request to a font host
  features: [content.code.copy, navigation.sections, navigation.footer]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true}

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - index.md
  - Tutorial: tutorial.md
  - Guides:
      - Choose an optimizer: advice.md
      - Optimize your function: own-problem.md
      - Tune a model: tuning.md
      - Run experiments by hand: lab.md
      - Start from earlier data: earlier-data.md
      - Go on with a campaign: going-on.md
      - The page of a campaign: campaign-page.md
      - Optimize a simulator: simulator.md
      - Compare your optimizer: own-optimizer.md
      - Figures and tables: report.md
      - Policy search: gym.md
      - Hydra: hydra.md
      - SLURM: cluster.md
      - Weights & Biases: wandb.md
  - Plug-ins:
      - Optuna: optuna.md
      - SciPy: scipy.md
      - Any Hydra application: hydra-sweeper.md
  - The study:
      - Findings: reproduction.md
      - Designs, data and results: study.md
      - The claims in full: claims.md
  - Reference:
      - Commands, keys and columns: reference.md
      - Optimizers: optimizers.md
      - The store: store.md
  - Method:
      - Statistics: method.md
      - scout: scout.md
      - TuRBO and LA-MCTS: turbo.md
      - What it costs: performance.md
  - Development:
      - Architecture: architecture.md
      - Adding an optimizer: adding-an-optimizer.md
