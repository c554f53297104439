title: spacy-bayescoref
description: >-
  Try, train, score and time the models. `demo` needs nothing but the package. The other
  workflows read the public corpora from a folder: pass --vars.data FOLDER. docs/data.md lists
  their sources and the folder's layout.

vars:
  data: data
  weights: spacy_bayescoref/weights

directories: [work]

workflows:
  demo:
    - demo-english
  train:
    - prepare-corpora
  evaluate:
    - prepare-corpora
  benchmark:
    - benchmark-speed

commands:
  - name: demo-english
    help: Print the chains of two English texts
    script:
      - bayescoref resolve examples/fable.txt examples/bill.txt

  - name: prepare-corpora
    help: Parse the annotated corpora, once
    script:
      - python training/prepare_corpora.py ${vars.data} work/corpus
    outputs: [work/corpus]

  - name: benchmark-speed
    help: Time every component and model against the parse
    script:
      - python benchmarks/speed.py ${vars.data}
