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
  - Get answers from documents:
      - events.md
      - questions.md
      - documents.md
      - serve.md
  - Get semantic roles:
      - labelling.md
      - large-corpora.md
  - Work in another language:
      - new-language.md
      - annotate.md
      - parallel-text.md
  - Train and evaluate:
      - training.md
      - encoder.md
      - constituents.md
      - scoring.md
  - Figures:
      - models.md
      - speed.md
      - results.md
      - data.md
  - Reference:
      - cli.md
      - api.md
      - formats.md
      - raw-text.md
      - glossary.md
  - contributing.md
