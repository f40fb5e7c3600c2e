"""Common words that are newer than WordNet 3.0, or that it overlooked."""

RECENT_WORDS = {
    "noun": """adware app avatar backend barcode biofuel bitcoin blockchain blogosphere bot botnet
        broadband carer chatbot checkbox config coronavirus covid crowdfunding crypto cryptocurrency
        cyberattack cybersecurity dataset deepfake demo dev download dropdown ebook emoji esport
        fintech firmware fracking frontend gamer geolocation hackathon hashtag helpdesk homepage
        inbox influencer infographic laptop lockdown login logon logout malware meetup meme metadata
        microservice mindset multiplayer newbie onboarding opioid outsourcing passcode paywall
        phishing playlist plugin podcast popup ransomware reboot repo roadmap rollout sanitiser
        sanitizer screenshot selfie signup smartphone smartwatch spammer spyware startup stent
        takeaway telehealth timeline timestamp toolkit touchscreen tweet upload url username vape
        vlog voicemail webcam webinar webpage wellbeing whistleblower wifi wiki workflow workaround
        """.split(),
    "verb": """blog crowdfund crowdsource doxx friend google livestream message microchip offboard
        onboard photoshop podcast repost reboot retweet screenshot spam sync text tweet unfollow
        unfriend unsubscribe upcycle upskill upvote vape vlog
        """.split(),
    "adjective": """actionable clickable cyber downloadable impactful offline offsite online onsite
        scalable searchable shareable transgender
        """.split(),
    "adverb": "offline offsite online onsite".split(),
}

SPOKEN_VERBS = {"gonna": "go", "gotta": "get", "wanna": "want"}
