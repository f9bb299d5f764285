site_name: clustval
theme:
  name: readthedocs
  highlightjs: false
validation:
  anchors: warn
  omitted_files: warn
nav:
  - Start:
      - index.md
      - examples.md
      - moving.md
  - Trust an answer:
      - choose.md
      - which-index.md
      - replication.md
  - Bring data:
      - files.md
      - tables.md
      - data.md
  - Act on it:
      - segments.md
      - diagnose.md
      - reports.md
  - Go further:
      - clusterers.md
      - fuzzy.md
      - grid.md
      - study.md
  - Scale up:
      - performance.md
      - limits.md
      - dask.md
      - gpu.md
  - Look up:
      - api.md
      - indices.md
      - architecture.md
