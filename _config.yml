title: Controlled Text Generation
author: the book's contributors
copyright: "2026"
only_build_toc_files: true
exclude_patterns: ["book/results/*"]

execute:
  execute_notebooks: "off" # papermill has run them: see tools/build_book.py

bibtex_bibfiles: [book/references.bib]

parse:
  myst_enable_extensions: [colon_fence, dollarmath]

sphinx:
  config:
    # Jupyter Book's own list has sphinx_thebe too, whose script fails on every page.
    extensions:
      - jupyter_book
      - myst_nb
      - sphinx-mathjax-offline
      - sphinx.ext.autodoc
      - sphinx.ext.napoleon
      - sphinx_book_theme
      - sphinx_comments
      - sphinx_copybutton
      - sphinx_design
      - sphinx_external_toc
      - sphinx_togglebutton
      - sphinxcontrib.bibtex
    html_context: {default_mode: auto}
    add_module_names: false
    autodoc_member_order: bysource
    autodoc_typehints: description
    autodoc_typehints_description_target: documented
    napoleon_use_ivar: true # fields are listed as parameters are
    default_role: literal # as the docstrings use it
    bibtex_reference_style: author_year
    myst_heading_anchors: 3
    nb_merge_streams: true
    nb_render_markdown_format: myst
    html_static_path: [book/static]
    html_css_files: [book.css, explorers.css]
    html_js_files: [explorers.js, figures.js, listings.js, search.js, tables.js]
    html_scaled_image_link: false # figures.js enlarges every figure
