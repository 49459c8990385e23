"""Fits the model that tells a page's furniture from what people typed: `python eval/fit_furniture.py`."""

import json
from collections import Counter
from pathlib import Path

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score

from assistant.reading.threads.furniture import WEIGHTS, features_of, tokens_of

EXAMPLES = Path(__file__).with_name("examples")


def rows_of(path: Path) -> list[list[str]]:
    return [line.split("\t", 1) for line in path.read_text("utf-8").splitlines()]


def main() -> None:
    lines = rows_of(EXAMPLES / "lines.tsv")
    # Every example of a message is something that a person typed, too.
    messages = [
        ["text", text] for path in sorted(EXAMPLES.glob("acts/*.tsv")) for _, text in rows_of(path)
    ]
    rows = lines + messages
    features = [features_of(text) for _, text in rows]
    uses = Counter(name for found in features for name in found)
    vectorizer = DictVectorizer()
    table = vectorizer.fit_transform(
        [{name: len(found) ** -0.5 for name in found if uses[name] > 1} for found in features]
    )
    labels = [label == "frame" for label, _ in rows]
    model = LogisticRegression(C=30, class_weight={True: 4, False: 1}, max_iter=1000)
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    print(
        f"F1 for furniture, cross-validated: {cross_val_score(model, table, labels, cv=folds, scoring='f1').mean():.3f}"
    )
    model.fit(table, labels)
    weights = zip(vectorizer.feature_names_, model.coef_[0], strict=True)
    words = Counter(
        word
        for label, text in lines
        if label == "frame"
        for word in {token.lower() for token in tokens_of(text)}
    )
    fitted = {
        "bias": round(float(model.intercept_[0]), 2),
        "vocabulary": sorted(
            w for w, count in words.items() if count > 1 and w.isalpha() and len(w.encode()) > 1
        ),
        "weights": {
            name: round(float(weight), 1) for name, weight in weights if abs(weight) >= 0.25
        },
    }
    WEIGHTS.write_text(
        json.dumps(fitted, ensure_ascii=False, separators=(",", ":")) + "\n", "utf-8"
    )


if __name__ == "__main__":
    main()
