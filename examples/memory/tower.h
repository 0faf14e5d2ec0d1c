// A game that knows nothing of rollback: two heavy balls roll into a tower of crates.
#include <btBulletDynamicsCommon.h>

#include <memory>
#include <vector>

class Tower {
public:
    Tower() {
        world.setGravity({0, -10, 0});
        add(ground, 0, {0, -1, 0});
        add(ball, 40, {-8, 1, 0});
        add(ball, 40, {8, 1, 0});
        for (int i = 0; i < 125; i++)
            add(crate, 1, btVector3(btScalar(i % 5 - 2), btScalar(i / 25) + 0.5f, btScalar(i / 5 % 5 - 2)) * 1.02f);
    }

    void step(int first_stick, int second_stick) {
        push(*bodies[1], first_stick);
        push(*bodies[2], second_stick);
        world.stepSimulation(1.0f / 60, 0);
    }

private:
    void add(btCollisionShape &shape, btScalar mass, const btVector3 &at) {
        btVector3 inertia(0, 0, 0);
        shape.calculateLocalInertia(mass, inertia);
        bodies.emplace_back(new btRigidBody(mass, nullptr, &shape, inertia));
        bodies.back()->setWorldTransform(btTransform(btQuaternion::getIdentity(), at));
        world.addRigidBody(bodies.back().get());
    }

    // A spring draws each ball back to the middle.
    static void push(btRigidBody &body, int stick) {
        body.activate();
        body.applyCentralForce(btVector3(btScalar(stick) * 4, 0, 0) - body.getCenterOfMassPosition() * 40);
    }

    // Bullet's pools are 4,096 entries each by default, which every snapshot would copy.
    static btDefaultCollisionConstructionInfo small_pools() {
        btDefaultCollisionConstructionInfo info;
        info.m_defaultMaxPersistentManifoldPoolSize = info.m_defaultMaxCollisionAlgorithmPoolSize = 512;
        return info;
    }

    btBoxShape ground{{100, 1, 100}}, crate{{0.5f, 0.5f, 0.5f}};
    btSphereShape ball{1};
    std::vector<std::unique_ptr<btRigidBody>> bodies;
    btDefaultCollisionConfiguration configuration{small_pools()};
    btCollisionDispatcher dispatcher{&configuration};
    btDbvtBroadphase broadphase;
    btSequentialImpulseConstraintSolver solver;
    btDiscreteDynamicsWorld world{&dispatcher, &broadphase, &solver, &configuration};
};
