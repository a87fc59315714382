"""Views of the analyses. What a report shows of one is a public function of its module."""
