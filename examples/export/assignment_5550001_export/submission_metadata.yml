---
submission_900000001:
  :submitters:
  - :name: Imara Quillfeather
    :sid: '00420017'
    :email: imara@example.edu
  :created_at: 2031-02-03 17:15:42.000000000 Z
  :score: 80.0
  :status: processed
  :results:
    score: 80.0
    extra_data:
      pacgrade: {assignment: finite, due: '2031-02-03T23:59:00-05:00'}
    tests:
    - {name: 'elim: exact', score: 10.0, max_score: 10.0, tags: [elim, exact]}
    - {name: 'elim: pac', score: 10.0, max_score: 10.0, tags: [elim, pac]}
    - {name: 'elim: efficiency', score: 5.0, max_score: 5.0, tags: [elim, efficiency]}
    - {name: 'parity: exact', score: 10.0, max_score: 10.0, tags: [parity, exact]}
    - {name: 'parity: pac', score: 10.0, max_score: 10.0, tags: [parity, pac]}
    - {name: 'parity: efficiency', score: 5.0, max_score: 5.0, tags: [parity, efficiency]}
    - {name: 'erm: exact', score: 10.0, max_score: 10.0, tags: [erm, exact]}
    - {name: 'erm: pac', score: 10.0, max_score: 10.0, tags: [erm, pac]}
    - {name: 'erm: efficiency', score: 5.0, max_score: 5.0, tags: [erm, efficiency]}
    - {name: 'sample-size: exact', score: 5.0, max_score: 10.0, tags: [sample-size, exact]}
  :history: []
submission_900000002:
  :submitters:
  - :name: Teo Brandywine
    :sid: '00420233'
    :email: teo@example.edu
  - :name: Wen Hollowell
    :sid: '00418870'
    :email: wen@example.edu
  :created_at: 2031-02-03 21:02:10.000000000 Z
  :score: 25.0
  :status: processed
  :results:
    score: 25.0
    extra_data:
      pacgrade: {assignment: finite, due: '2031-02-03T23:59:00-05:00'}
    tests:
    - {name: 'elim: exact', score: 0.0, max_score: 10.0, tags: [elim, exact]}
    - {name: 'elim: pac', score: 0.0, max_score: 10.0, tags: [elim, pac]}
    - {name: 'elim: efficiency', score: 0.0, max_score: 5.0, tags: [elim, efficiency]}
    - {name: 'erm: exact', score: 10.0, max_score: 10.0, tags: [erm, exact]}
    - {name: 'erm: pac', score: 10.0, max_score: 10.0, tags: [erm, pac]}
    - {name: 'erm: efficiency', score: 5.0, max_score: 5.0, tags: [erm, efficiency]}
  :history: []
submission_900000003:
  :submitters:
  - :name: Zoë Marchetti-Oak
    :sid: '00421104'
    :email: zoe@example.edu
  :created_at: 2031-02-04 03:40:55.000000000 Z
  :score: 25.0
  :status: processed
  :results:
    score: 25.0
    extra_data:
      pacgrade: {assignment: finite, due: '2031-02-03T23:59:00-05:00'}
    tests:
    - {name: 'elim: exact', score: 10.0, max_score: 10.0, tags: [elim, exact]}
    - {name: 'elim: pac', score: 10.0, max_score: 10.0, tags: [elim, pac]}
    - {name: 'elim: efficiency', score: 5.0, max_score: 5.0, tags: [elim, efficiency]}
  :history: []
submission_900000004:
  :submitters:
  - :name: Baz Underhill
    :sid:
    :email: baz@example.edu
  :created_at: 2031-02-02 11:30:00.000000000 Z
  :score: 5.0
  :status: processed
  :results:
    score: 5.0
    extra_data:
      pacgrade: {assignment: finite, due: '2031-02-03T23:59:00-05:00'}
    tests:
    - {name: 'sample-size: exact', score: 5.0, max_score: 10.0, tags: [sample-size, exact]}
  :history: []
submission_900000005:
  :submitters:
  - :name: Noor Tanglewood
    :sid: '00419562'
    :email: noor@example.edu
  :created_at: 2031-02-04 04:51:19.000000000 Z
  :score: 10.0
  :status: processed
  :results:
    score: 10.0
    extra_data:
      pacgrade: {assignment: finite, due: '2031-02-03T23:59:00-05:00'}
    tests:
    - {name: 'erm: exact', score: 10.0, max_score: 10.0, tags: [erm, exact]}
    - {name: 'erm: pac', score: 0.0, max_score: 10.0, tags: [erm, pac]}
    - {name: 'erm: efficiency', score: 0.0, max_score: 5.0, tags: [erm, efficiency]}
  :history: []
submission_900000006:
  :submitters:
  - :name: Pim Larkspur
    :sid: '00420981'
    :email: pim@example.edu
  :created_at: 2031-02-04 04:58:31.000000000 Z
  :score: 0.0
  :status: processed
  :results:
    score: 0.0
    extra_data:
      pacgrade: {assignment: finite, due: '2031-02-03T23:59:00-05:00'}
    tests: []
  :history: []
