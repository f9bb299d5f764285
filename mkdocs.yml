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
      - choose.md
      - diagnose.md
      - segments.md
      - which-index.md
      - moving.md
  - Use:
      - files.md
      - tables.md
      - data.md
      - reports.md
      - clusterers.md
      - fuzzy.md
      - grid.md
      - study.md
      - dask.md
      - gpu.md
  - Look up:
      - api.md
      - indices.md
      - limits.md
      - performance.md
      - replication.md
      - architecture.md
