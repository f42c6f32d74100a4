"""Topic models: from documents to word counts, latent Dirichlet allocation, and coherence."""
