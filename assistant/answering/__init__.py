"""From a question and its passages to an answer: the quote, the prompt and the verifier."""
