- id: bounds
  name: bounds
  description: Checks the inequalities of documents and claim files.
  entry: bounds check
  args: ["."]  # A whole folder, so that a part is read with the document that includes it.
  pass_filenames: false
  language: python
  files: '(?i)\.(tex|sty|cls|md|markdown|qmd|rmd|ipynb|toml)$'
