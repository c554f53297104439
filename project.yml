title: spacy-bayescoref
description: >-
  Try, train, score and time the models. `demo` needs nothing but the package. The other
  workflows read the public corpora from a folder: pass --vars.data FOLDER. docs/data.md lists
  their sources and the folder's layout.

vars:
  data: data
  weights: spacy_bayescoref/weights
  texts: examples/extraction/news
  templates: examples/extraction/frames.yml
  wikipedia_dump: enwiki-latest-pages-articles.xml.bz2
  from_scratch: >-
    configs/en.cfg --vars.model rules --vars.from_scratch true --paths.dev work/corpus/dev/ontogum.spacy
  with_encoder: >-
    --vars.encoder FacebookAI/roberta-base --training.max_epochs 2 --training.dropout 0.4
    --training.batcher.size 1500 --corpora.train.repeats.ontogum 1
    --training.optimizer.learn_rate.initial_rate 0.0016
    --training.optimizer.learn_rate.warmup_steps 40
    --training.optimizer.learn_rate.total_steps 1300
    --initialize.components.bayescoref.least_documents 30
    --initialize.components.bayescoref.embedding_width 32
  distilled: >-
    --paths.soft work/soft --training.dropout 0.3 --corpora.train.repeats.everyday 2
    --training.optimizer.learn_rate.initial_rate 0.003
    --training.optimizer.learn_rate.total_steps 4000
    --initialize.components.bayescoref.hidden_width 192

directories: [work]

workflows:
  demo:
    - demo-english
    - demo-linking
    - demo-chinese
  graph:
    - extract-graph
  train:
    - prepare-corpora
    - prepare-texts
    - hold-out
    - train-accurate
    - label-texts
    - train-default
    - fit-label-free
    - prepare-chinese
    - train-chinese
  distil:
    - prepare-corpora
    - prepare-texts
    - hold-out
    - label-texts
    - train-default
  evaluate:
    - prepare-corpora
    - prepare-texts
    - evaluate-english
    - evaluate-adaptation
    - evaluate-extraction
    - prepare-chinese
    - evaluate-chinese
  paper:
    - prepare-corpora
    - prepare-texts
    - fit-label-free
    - reproduce-paper
  wikipedia:
    - build-wikipedia-kb
  linker:
    - build-benchmark-kb
    - fit-linker
    - evaluate-linker
  collections:
    - prepare-corpora
    - prepare-texts
    - evaluate-collections
    - benchmark-scale
  benchmark:
    - prepare-texts
    - build-benchmark-kb
    - benchmark-speed

commands:
  - name: demo-english
    help: Print the chains of two English texts
    script:
      - bayescoref resolve examples/fable.txt examples/bill.txt

  - name: extract-graph
    help: Turn the folder of texts --vars.texts into a knowledge graph. Needs the extra `graph`
    script:
      - >-
        bayescoref extract "${vars.texts}" --templates "${vars.templates}"
        --output work/graph/graph.jsonl --output work/graph/graph.csv
        --output work/graph/graph.ttl --output work/graph/graph.graphml

  - name: prepare-corpora
    help: Parse the annotated corpora, once. Needs en_core_web_trf
    script:
      - python training/prepare_corpora.py ${vars.data} work/corpus --second-pipeline en_core_web_trf
    outputs: [work/corpus]

  - name: prepare-texts
    help: Parse the unlabelled English texts, once
    script:
      - python training/prepare_texts.py ${vars.data} work/texts
    outputs: [work/texts]

  - name: hold-out
    help: Set aside the training documents that factors and calibration are fitted on
    script:
      - python training/hold_out.py work/corpus/train work/split
    outputs: [work/split]

  - name: train-accurate
    help: Train the ranker over an encoder, and its twin. Needs the extra `accurate`
    script:
      - >-
        python -m spacy train ${vars.from_scratch} ${vars.with_encoder}
        --paths.train work/corpus/train --output work/accurate
      - >-
        python -m spacy train ${vars.from_scratch} ${vars.with_encoder}
        --paths.train work/split/train --output work/accurate-twin
      - >-
        python training/finish.py work/accurate/model-last work/accurate-twin/model-last
        work/split/held ${vars.weights}/en/accurate.npz --litbank-step 1 --link-bias 1.3

  - name: label-texts
    help: Label raw text with the links and edges of `accurate`
    script:
      - python training/label_texts.py work/texts/wikinews.spacy work/soft/wikinews.spacy
      - python training/label_texts.py work/texts/onestopenglish.spacy work/soft/onestop.spacy
      - python training/label_texts.py work/texts/novels.spacy work/soft/novels.spacy

  - name: train-default
    help: Train the default ranker on the gold and the soft labels, and its twin
    script:
      - >-
        python -m spacy train ${vars.from_scratch} ${vars.distilled}
        --paths.train work/corpus/train --output work/default
      - >-
        python -m spacy train ${vars.from_scratch} ${vars.distilled}
        --paths.train work/split/train --output work/default-twin
      - >-
        python training/finish.py work/default/model-last work/default-twin/model-last
        work/split/held ${vars.weights}/en/default.npz

  - name: build-lexicon
    help: Compute the English lexicon. Needs en_core_web_lg; every English model must then be refitted
    script:
      - python training/build_lexicon.py ${vars.data} ${vars.weights}/en/lexicon.npz

  - name: evaluate-english
    help: Score the English models on the development sets
    script:
      - bayescoref evaluate work/corpus/dev/ontogum.spacy --baseline rules
      - python benchmarks/english.py ${vars.data} work/corpus/dev
      - python benchmarks/english.py ${vars.data} work/corpus/dev --model accurate
      - python benchmarks/plot_cost.py docs/accuracy.md docs/cost.png

  - name: fit-label-free
    help: Fit unsupervised, finite, dp, pronoun and salience to raw text
    script:
      - >-
        python training/fit_unsupervised.py --output ${vars.weights}/en
        work/corpus/train/ontogum.spacy work/corpus/train/litbank.spacy
        work/texts/novels.spacy work/texts/onestopenglish.spacy work/texts/wikinews.spacy

  - name: reproduce-paper
    help: Score each rung of the 2007 model, and each amount of raw text
    script:
      - >-
        python benchmarks/ladder.py --plot docs/ladder.png work/corpus/dev/ontogum.spacy
        work/corpus/train/ontogum.spacy work/corpus/train/litbank.spacy
        work/texts/novels.spacy work/texts/onestopenglish.spacy work/texts/wikinews.spacy

  - name: evaluate-adaptation
    help: Score default before and after adapting it to CRAFT and to FantasyCoref
    script:
      - python benchmarks/adaptation.py ${vars.data} work/domains

  - name: evaluate-extraction
    help: Score the triples on CaRB, and count what coreference adds to them
    script:
      - python benchmarks/extraction.py carb ${vars.data}
      - python benchmarks/extraction.py news work/texts/wikinews.jsonl

  - name: benchmark-speed
    help: Time every component and model against the parse
    script:
      - python benchmarks/speed.py ${vars.data} work/texts work/wiki.kb

  - name: demo-linking
    help: Link a text to the example knowledge base
    script:
      - bayescoref kb build examples/entities.csv --output work/entities.kb
      - bayescoref resolve examples/bill.txt --kb work/entities.kb

  - name: build-wikipedia-kb
    help: >-
      Build a knowledge base from the pages-articles dump --vars.wikipedia_dump, which is at
      https://dumps.wikimedia.org/enwiki/latest/. Needs the extra `kb`
    script:
      - bayescoref kb build "${vars.wikipedia_dump}" --output work/wikipedia.kb
      - bayescoref kb info work/wikipedia.kb

  - name: build-benchmark-kb
    help: Build the knowledge base that the linker is fitted and measured with
    script:
      - bayescoref kb build ${vars.data}/linking/kb --output work/wiki.kb
    outputs: [work/wiki.kb]

  - name: fit-linker
    help: Fit the linker's weights
    script:
      - python training/linking/fit_linker.py ${vars.data} work/wiki.kb ${vars.weights}/linker.npz

  - name: evaluate-linker
    help: Score and time the linker
    script:
      - python benchmarks/linking.py ${vars.data} work/wiki.kb
      - python benchmarks/linking_speed.py ${vars.data} work/wiki.kb

  - name: demo-chinese
    help: Print the chains of a Chinese text
    script:
      - bayescoref resolve examples/chinese.txt

  - name: prepare-chinese
    help: Parse the raw Chinese texts, once
    script:
      - python training/prepare_zh_texts.py ${vars.data} work/zh.spacy
    outputs: [work/zh.spacy]

  - name: train-chinese
    help: Compute the Chinese lexicon, and fit the Chinese model by EM
    script:
      - python training/build_zh_lexicon.py ${vars.data} work/zh.spacy ${vars.weights}/zh/lexicon.npz
      - python training/fit_zh.py work/zh.spacy ${vars.weights}/zh/default.npz

  - name: evaluate-chinese
    help: Score the Chinese model (the labels are model-labelled), and each of its terms
    script:
      - bayescoref evaluate ${vars.data}/zh/model_labelled/dev.jsonl.gz --match last
      - bayescoref evaluate ${vars.data}/zh/model_labelled/dev.jsonl.gz --match exact
      - python benchmarks/chinese.py ${vars.data} work/zh.spacy

  - name: evaluate-collections
    help: Score the entities across documents on ECB+ and MEANTIME
    script:
      - python benchmarks/corpus_accuracy.py ${vars.data} work/corpus/dev/ontogum.spacy

  - name: benchmark-scale
    help: Time long documents, the corpus step and workers. Needs the extra `dask` and idle cores
    script:
      - python benchmarks/corpus_scale.py long-doc work/texts
      - python benchmarks/corpus_scale.py novel ${vars.data}
      - python benchmarks/corpus_scale.py corpus-step work/texts
      - python benchmarks/corpus_scale.py workers work/texts
