studies:
  books:
    seed: 0
    data: {loader: books, path: tasks/skewlab/studies/books, options: {wikidata: null}}
    split: {method: stratified, folds: 5}  # kfold tests every reader once
    objective: {metric: ndcg_10}
features:
  books-genres: {study: books, extractor: genres, options: {count: 13}}
experiments:
  books-popularity: {study: books, features: books-genres, model: popularity, strategies: [none, boost]}
  books-explicit_als:
    study: books
    features: books-genres
    model: explicit_als
    grid: {rank: [10, 40], regularisation: [0.1, 0.2]}
    strategies: [none, boost]
  books-explicit_als_descent:
    study: books
    features: books-genres
    model: explicit_als
    options: {fold_in: descent, rank: 10, regularisation: 0.1}
    grid: {steps: [10, 100]}
  books-implicit_als:
    study: books
    features: books-genres
    model: implicit_als
    grid: {rank: [32, 64], regularisation: [20, 60]}
    strategies: [none, boost]
  books-ease: {study: books, features: books-genres, model: ease, strategies: [none, boost]}
  books-ease_content: {study: books, features: books-genres, model: ease_content, strategies: [none, boost]}
