"""From a file to rows that are typed, validated and split."""
