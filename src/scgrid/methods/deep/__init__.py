"""What the methods of the extra `deep` share. PyTorch is imported only when one of them runs."""
