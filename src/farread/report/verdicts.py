"""What each verdict is called, and what to do about it."""

HEADLINES = {
    "better": "The student is better than its teacher",
    "not better": "The student is NOT better than its teacher",
    "unproven": "The student is NOT PROVEN better than its teacher",
}

ADVICE = {
    "better": "Use it in place of the teacher.",
    "not better": "Keep the teacher. Add footage where text comes from far, and learn again.",
    "unproven": "Keep the teacher for now. Add footage with more text, and learn again.",
}
