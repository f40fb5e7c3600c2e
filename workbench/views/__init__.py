"""What an analyst looks at. Views ask a `Corpus` for every number, and only draw."""
