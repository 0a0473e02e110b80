//! The closed sets of ids that leave this crate.

/// Declares an enum together with its ids, so that JSON, the schema and `ALL` cannot drift apart.
macro_rules! ids {
    ($(#[$doc:meta])* $name:ident { $($(#[$about:meta])* $variant:ident = $id:literal,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        pub enum $name {
            $($(#[$about])* #[serde(rename = $id)] $variant,)+
        }

        impl $name {
            pub const ALL: &'static [Self] = &[$(Self::$variant),+];

            pub const fn id(self) -> &'static str {
                match self {
                    $(Self::$variant => $id,)+
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(self.id())
            }
        }
    };
}
pub(crate) use ids;

ids! {
    /// Why a look-up gave no usable answer.
    Fault {
        Timeout = "timeout",
        Redirect = "redirect",
        ServerFailure = "server-failure",
        Truncated = "truncated",
        Oversized = "oversized",
        Mismatched = "mismatched",
        Malformed = "malformed",
        CnameLoop = "cname-loop",
        Unreachable = "unreachable",
    }
}

impl std::error::Error for Fault {}

ids! {
    /// A kind of evidence that supports the verdict.
    Signal {
        ConsumerDomain = "consumer-domain",
        Mx = "mx",
        NullMx = "null-mx",
        GatewayMx = "gateway-mx",
        Spf = "spf",
        Autodiscover = "autodiscover",
        Dkim = "dkim",
        Srv = "srv",
    }
}

ids! {
    /// A way to reach an account.
    Route {
        ImapSmtp = "imap-smtp",
        Jmap = "jmap",
        Caldav = "caldav",
        Carddav = "carddav",
        Google = "google",
        MicrosoftGraph = "microsoft-graph",
        OutlookWeb = "outlook-web",
    }
}

impl Route {
    /// The routes that this version of corr has.
    pub const SHIPPED: &'static [Self] = &[
        Self::ImapSmtp,
        Self::Jmap,
        Self::Caldav,
        Self::Carddav,
        Self::Google,
        Self::MicrosoftGraph,
        Self::OutlookWeb,
    ];
}

ids! {
    /// What a provider demands before it lets a mail program in.
    Need {
        /// A password made for mail programs, apart from the one for the website.
        AppPassword = "app-password",
        /// No password of any kind is accepted.
        Oauth = "oauth",
        /// The provider's own program, which serves IMAP on this computer.
        Bridge = "bridge",
        /// IMAP is off until it is switched on in the settings.
        EnableImap = "enable-imap",
        /// Free plans have no IMAP.
        PaidPlan = "paid-plan",
    }
}

ids! {
    /// What to do with the verdict.
    NextStep {
        /// The servers are known.
        Setup = "setup",
        /// The servers have to come from the provider or an administrator.
        SetupManual = "setup-manual",
        /// Mail is passed on, so add the mailbox where it ends up.
        UseDestination = "use-destination",
        /// The provider offers only routes that this version lacks.
        NotYet = "not-yet",
        /// The provider offers no open protocol.
        Unsupported = "unsupported",
        /// The domain receives no mail.
        NoMail = "no-mail",
        /// The records name more than one provider.
        AskAdmin = "ask-admin",
    }
}
