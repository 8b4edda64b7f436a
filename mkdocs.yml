site_name: whodid
site_description: Semantic role labeling, with or without a treebank
site_dir: build/site
theme:
  name: readthedocs
  highlightjs: false
strict: true
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - index.md
  - Guides:
      - labelling.md
      - events.md
      - questions.md
      - documents.md
      - new-language.md
      - annotate.md
      - research.md
  - Using it:
      - large-corpora.md
      - serve.md
      - training.md
      - scoring.md
      - inference.md
      - suggest.md
      - parallel-text.md
  - Models:
      - models.md
      - encoder.md
      - clusters.md
      - grammars.md
      - constituents.md
  - Results:
      - results.md
      - reproduce.md
      - data.md
  - Reference:
      - cli.md
      - api.md
      - formats.md
      - raw-text.md
      - templates.md
      - glossary.md
  - The code:
      - contributing.md
