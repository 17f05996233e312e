from bounds.terms.printer import rational as rational
