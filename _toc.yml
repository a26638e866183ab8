format: jb-book
root: book/introduction
parts:
  - caption: Findings
    chapters:
      - file: book/scoreboard
      - file: book/departures
  - caption: Length
    numbered: 1
    chapters:
      - file: notebooks/01_sub_ability_diagnosis
      - file: notebooks/02_marker_decoding
      - file: notebooks/03_three_stage_generation
      - file: notebooks/04_exact_landing
      - file: notebooks/05_length_benchmarks
  - caption: Style
    numbered: 1
    chapters:
      - file: notebooks/06_linguistic_attributes
      - file: notebooks/07_p_masking
      - file: notebooks/08_linggen_training
      - file: notebooks/09_linggen_benchmarks
      - file: notebooks/10_attribute_interactions
  - caption: Both
    numbered: 1
    chapters:
      - file: notebooks/11_attention_and_entropy
      - file: notebooks/12_length_and_style
      - file: notebooks/13_editing
      - file: notebooks/14_style_on_a_topic
  - caption: Manual
    chapters:
      - file: book/manual/install
      - file: book/manual/writing
      - file: book/manual/editing
      - file: book/manual/style
      - file: book/manual/files
      - file: book/manual/counting
      - file: book/manual/attributes
      - file: book/manual/models
      - file: book/manual/speed
      - file: book/manual/servers
      - file: book/manual/experiments
      - file: notebooks/sweep
      - file: book/manual/internals
  - caption: Reference
    chapters:
      - file: book/reference/api
      - file: book/reference/commands
      - file: book/reference/parameters
      - file: book/glossary
      - file: book/bibliography
  - caption: Join in
    chapters:
      - file: book/course
        sections:
          - file: book/assignments/1_counting
          - file: book/assignments/2_markers
          - file: book/assignments/3_landing
          - file: book/assignments/4_masking
          - file: book/assignments/5_encoder
          - file: book/assignments/6_judging
      - file: CONTRIBUTING
      - file: CHANGELOG
