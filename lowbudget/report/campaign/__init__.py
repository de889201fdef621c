"""The page of one campaign: its recommended design, its progress, and what each variable does."""
