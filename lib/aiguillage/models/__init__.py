"""Model servers, first-run set-up, the embedder and energy."""
