"""What an app needs: bundles, model look-up and the Recognizer."""
