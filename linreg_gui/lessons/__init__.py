"""The lessons that come with the application. tests/study/test_lessons.py checks their claims."""
