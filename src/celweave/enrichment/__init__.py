"""What each module is, by the gene sets that it holds; and how much biology the network knows."""
